#include "base/memory.h"
#include "cluster/access.h"
#include "support/unit.h"

static struct url parse(const char *text)
{
    struct url url;
    struct problem problem;
    if (!url_parse(&url, text, false, &problem))
        fail_msg("%s: %s", text, problem.text);
    return url;
}

TEST(only_loopback_addresses_and_localhost_are_loopback)
{
    static const char *const near[] = {"nats://127.0.0.1", "nats://127.255.0.9:1", "nats://[::1]",
                                       "nats://[0:0:0:0:0:0:0:1]:4222", "NATS://LocalHost/"};
    static const char *const far[] = {
        "nats://127.0.0.1.invalid", "nats://localhost.invalid", "nats://a.localhost",
        "nats://128.0.0.1",         "nats://0.0.0.0",           "nats://[::]",
        "nats://[2001:db8::1]",     "nats://0127.0.0.1",        "nats://127.1"};
    for (size_t i = 0; i < COUNT_OF(near); i++)
        assert_true(parse(near[i]).loopback);
    for (size_t i = 0; i < COUNT_OF(far); i++)
        assert_false(parse(far[i]).loopback);
}

TEST(it_is_shown_in_full)
{
    struct url plain = parse("nats://broker.invalid"), secure = parse("tls://[::1]:65535/");
    assert_string_equal(plain.text, "nats://broker.invalid:4222");
    assert_string_equal(secure.text, "tls://[::1]:65535");
}

TEST(anything_else_is_refused_and_not_quoted)
{
    static const char *const texts[] = {"",
                                        "hush",
                                        "ws://hush",
                                        "nats://",
                                        "nats://hush@127.0.0.1",
                                        "nats://127.0.0.1:hush@broker.invalid",
                                        "nats://127.0.0.1,nats://hush",
                                        "nats://127.0.0.1/hush",
                                        "nats://127.0.0.1 hush",
                                        "nats://hush:",
                                        "nats://hush:0",
                                        "nats://hush:65536",
                                        "nats://hush:4294971518",
                                        "nats://[::1",
                                        "nats://[1]",
                                        "nats://::1"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct problem problem;
        assert_false(url_parse(&(struct url){0}, texts[i], false, &problem));
        assert_null(strstr(problem.text, "hush"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_loopback_addresses_and_localhost_are_loopback),
        cmocka_unit_test(it_is_shown_in_full),
        cmocka_unit_test(anything_else_is_refused_and_not_quoted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
