"""Solutions to the three contest problems, each of which can make one of five typical mistakes."""
import re


def blocks(text, mistake):
    first, *commands, _ = text.splitlines()
    stacks = [[block] for block in range(int(first))]

    def stack_of(block):
        return next(stack for stack in stacks if block in stack)

    def lift_from(block, skip):
        stack = stack_of(block)
        height = stack.index(block) + skip
        lifted, stack[height:] = stack[height:], []
        return lifted

    for verb, a, preposition, b in map(str.split, commands):
        a, b = int(a), int(b)
        if mistake == "reads one digit":
            a, b = int(str(a)[0]), int(str(b)[0])
        if a == b or (stack_of(a) is stack_of(b) and mistake != "obeys within one stack"):
            continue
        if verb == "move" and mistake != "moves a covered block with its load":
            for block in lift_from(a, 1):
                stacks[block].append(block)
        if preposition == "onto" and (verb == "move" or mistake != "piles onto as over"):
            for block in lift_from(b, 1):
                stacks[block].append(block)
        target, pile = stack_of(b), lift_from(a, 0)
        target += reversed(pile) if mistake == "turns a pile over" else pile
    return "".join(f"{place}:{''.join(f' {block}' for block in stack)}\n"
                   for place, stack in enumerate(stacks))


def strategy(text, mistake):
    if mistake == "ends at the first '#'":
        text = text[:text.index("#")]
    words = re.findall(r"IF|THEN|ELSE|AND|OR|MY|YOUR|LAST\d|TRADE|CHEAT|NULL|[=#]|\.",
                       re.sub(r"\s", "", text))

    def condition(rest, seen):
        values, joints = [], [None]
        while joints[-1] != "THEN":
            who, age, relation, move, joint = (next(rest) for _ in range(5))
            values.append((seen[who][-int(age[-1])] == move) == (relation == "="))
            joints.append(joint)
        terms = list(zip(joints, values))
        if mistake == "gives AND precedence":
            groups = "".join(f"{'|' * (joint == 'OR')}{value:d}" for joint, value in terms)
            return any("0" not in group for group in groups.split("|"))
        if mistake != "groups to the left":
            terms = list(zip(joints[1:], values))[::-1]
        holds = terms[0][1]
        for joint, value in terms[1:]:
            holds = holds and value if joint == "AND" else holds or value
        return holds

    def statement(rest, seen):
        word = next(rest)
        if word != "IF":
            return word
        holds, then, _, otherwise = (condition(rest, seen), statement(rest, seen), next(rest),
                                     statement(rest, seen))
        return then if holds else otherwise

    programs = [program.split() for program in " ".join(words).split(".")[:-1]]
    totals = [0] * len(programs)
    gains = {"TRADE": {"TRADE": 1, "CHEAT": -2}, "CHEAT": {"TRADE": 2, "CHEAT": -1}}
    for one in range(len(programs)):
        for other in range(one):
            start = "TRADE" if mistake == "takes NULL for TRADE" else "NULL"
            mine, yours = [start] * 2, [start] * 2
            for _ in range(10):
                my_move = statement(iter(programs[one]), {"MY": mine, "YOUR": yours})
                early = [my_move] if mistake == "shows one move too early" else []
                yours.append(statement(iter(programs[other]), {"MY": yours, "YOUR": mine + early}))
                mine.append(my_move)
                totals[one] += gains[mine[-1]][yours[-1]]
                totals[other] += gains[yours[-1]][mine[-1]]
    return "".join(f"{total:3}\n" for total in totals)


def game(text, mistake):
    def winner(n):
        halves = 4 * (n[1] - n[2]) - n[3] - n[4] + n[5] + n[6]
        ells = n[7] + n[8] - n[9] - n[10]
        halves += int(ells / 2) * 2 if mistake == "rounds the halves away" else ells
        gains = [2] * (n[15] % 2) + [1] * (sum(n[3:7]) % 2)
        if mistake == "takes the cooler switch first":
            gains.reverse()
        if mistake == "forgets the square":
            gains = [gain for gain in gains if gain != 2]
        if mistake != "forgets the Ts":
            gains += [0] * (sum(n[11:15]) % 2)
        halves += sum(gains[0::2]) - sum(gains[1::2])
        last_to_move = len(gains) % 2 == 1 or mistake == "gives Alice every tie"
        return "Alice" if halves > 0 or (halves == 0 and last_to_move) else "Bob"

    return "".join(f"Case #{number}: {winner([0, *map(int, line.split())])}\n"
                   for number, line in enumerate(text.splitlines()[1:], 1))


MISTAKES = {
    blocks: ["reads one digit", "obeys within one stack", "moves a covered block with its load",
             "piles onto as over", "turns a pile over"],
    strategy: ["ends at the first '#'", "gives AND precedence", "groups to the left",
               "takes NULL for TRADE", "shows one move too early"],
    game: ["rounds the halves away", "takes the cooler switch first", "forgets the square",
           "forgets the Ts", "gives Alice every tie"],
}
