"""Seeded jobs of any size, for the benchmarks. Each function yields the lines of one file."""
import itertools
import random

MOVES = ("TRADE", "CHEAT")


def random_commands(blocks, commands):
    rng = random.Random(1)
    forms = [f"{verb} %d {place} %d" for verb in ("move", "pile") for place in ("onto", "over")]
    yield str(blocks)
    for _ in range(commands):
        yield forms[rng.getrandbits(2)] % (rng.randrange(blocks), rng.randrange(blocks))
    yield "quit"


def carried_tower(blocks, carries):
    """Nearly all the blocks in one tower, which goes from one base to the other."""
    tower = list(range(2, blocks))
    random.Random(1).shuffle(tower)
    yield str(blocks)
    for below, above in zip(tower, tower[1:]):
        yield f"move {above} onto {below}"
    for carry in range(carries):
        yield f"pile {tower[carry // 2]} over {carry % 2}"
    yield "quit"


def heaps(cases):
    rng = random.Random(1)
    yield str(cases)
    for _ in range(cases):
        yield " ".join(str(byte % 101) for byte in rng.randbytes(15))


def ordinary_programs(count):
    """A few nested IFs each, as people write them."""
    rng = random.Random(1)
    tests = [f"{who} LAST{age} {sign} {move}" for who in ("MY", "YOUR") for age in "12"
             for sign in "=#" for move in (*MOVES, "NULL")]
    for _ in range(count):
        program = rng.choice(MOVES)
        for _ in range(rng.randint(1, 5)):
            condition = rng.choice((" AND ", " OR ")).join(rng.sample(tests, rng.randint(1, 3)))
            branches = rng.sample((program, rng.choice(MOVES)), 2)
            program = f"IF {condition} THEN {branches[0]} ELSE {branches[1]}"
        yield program + "."
    yield "#"


def distinct_programs(count):
    """Full decision trees, each with a table of its own."""
    def tree(tests, leaves):
        if not tests:
            return next(leaves)
        first, second = tree(tests[1:], leaves), tree(tests[1:], leaves)
        return f"IF {tests[0]}=TRADE THEN {first} ELSE {second}"

    holes = itertools.repeat("%s")
    recent, earlier = ["MYLAST1", "YOURLAST1"], ["MYLAST2", "YOURLAST2"]
    form = (f"IF MYLAST1=NULL THEN %s ELSE IF MYLAST2=NULL THEN {tree(recent, holes)} "
            f"ELSE {tree(recent + earlier, holes)}.")
    for table in random.Random(1).sample(range(1 << 21), count):
        yield form % tuple(MOVES[table >> bit & 1] for bit in range(21))
    yield "#"
