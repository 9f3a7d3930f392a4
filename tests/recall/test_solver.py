import random
from itertools import combinations

import pytest

from cyberbrain.plan.solver import Solution, Step, solve


def step(name, needs, provides, cost=1):
    return Step(name, frozenset(needs.split()), frozenset(provides.split()), cost)


def ids(solution):
    return [chosen.id for chosen in solution.steps]


def reachable(steps, have):
    have = set(have)
    while gained := {x for s in steps if s.needs <= have for x in s.provides} - have:
        have |= gained
    return have


def assert_runs(solution, goals, have=()):
    have = set(have)
    for chosen in solution.steps:
        assert chosen.needs <= have
        have |= chosen.provides
    assert have >= set(goals)
    assert solution.cost == pytest.approx(sum(chosen.cost for chosen in solution.steps))


def random_problem(rng, size, labels):
    names = [f"l{n}" for n in range(labels)]
    steps = [
        Step(
            f"s{n}",
            frozenset(rng.sample(names, rng.choice([0, 0, 1, 1, 2]))),
            frozenset(rng.sample(names, rng.choice([1, 1, 2, 3]))),
            rng.choice([0, 0.1, 0.2, 1, 1, 2, 3, 7.5]),
        )
        for n in range(size)
    ]
    return steps, set(rng.sample(names, rng.randint(1, 4))), rng.sample(names, rng.randint(0, 1))


def set_cover(rng):
    goals = [f"g{n}" for n in range(40)]
    return [step(f"s{n}", "", " ".join(rng.sample(goals, 4))) for n in range(120)], goals


def test_matches_brute_force_on_random_graphs():
    for seed in range(400):
        rng = random.Random(seed)
        steps, goals, have = random_problem(rng, size=rng.randint(3, 9), labels=7)
        subsets = (subset for n in range(len(steps) + 1) for subset in combinations(steps, n))
        costs = [sum(s.cost for s in each) for each in subsets if goals <= reachable(each, have)]

        solution = solve(steps, goals, have)

        assert solution.optimal
        assert solution == solve(steps[::-1], goals, have)
        if not costs:
            assert solution.steps == ()
            assert goals <= reachable(steps, [*have, *solution.missing])
            assert reachable(steps, have).isdisjoint(solution.missing)
            continue
        assert solution.cost == pytest.approx(min(costs)), seed
        assert_runs(solution, goals, have)
        for chosen in solution.steps:
            assert not goals <= reachable(set(solution.steps) - {chosen}, have)


def test_a_shared_step_is_paid_once():
    steps = [
        step("seed", "", "db", 5),
        step("make-user", "db", "user"),
        step("make-order", "db", "order"),
        step("buy-user", "", "user", 4),
        step("buy-order", "", "order", 4),
    ]
    solution = solve(steps, ["user", "order"], [])
    assert (ids(solution), solution.cost) == (["seed", "make-order", "make-user"], 7)


def test_what_you_have_needs_no_step():
    steps = [step("login", "", "session"), step("grant", "session", "role")]
    assert solve(steps, ["role"], ["session"]).steps == (steps[1],)
    assert solve(steps, ["role"], ["role"]) == Solution((), 0, (), optimal=True)


def test_a_free_step_that_adds_nothing_is_left_out():
    steps = [step("free", "", "a", 0), step("both", "", "a b")]
    assert ids(solve(steps, ["a", "b"], [])) == ["both"]


def test_missing_names_the_roots_of_blocked_goals_only():
    steps = [
        step("grant", "session approval", "role"),
        step("login", "vpn", "session"),
        step("copy", "", "data"),
        step("restore", "backup", "data"),
    ]
    solution = solve(steps, ["role", "data", "unheard-of"], [])
    assert solution == Solution((), 0, ("approval", "unheard-of", "vpn"), optimal=True)


def test_a_cycle_is_reported_by_a_label_that_breaks_it():
    steps = [step("hatch", "egg", "hen"), step("lay", "hen", "egg")]
    assert solve(steps, ["hen"], []).missing == ("egg",)
    assert ids(solve([*steps, step("buy", "", "egg", 9)], ["hen"], [])) == ["buy", "hatch"]


@pytest.mark.parametrize("ways", [1, 2])
def test_a_long_chain_is_solved_exactly(ways):
    steps = [
        step(f"s{n}-{way}", f"l{n}", f"l{n + 1}", 1 + way)
        for n in range(3000)
        for way in range(ways)
    ]
    solution = solve(steps, ["l3000"], ["l0"])
    assert (solution.cost, solution.optimal) == (3000, True)
    assert solve(steps, ["l3000"], []).missing == ("l0",)


def test_irrelevant_steps_use_none_of_the_budget():
    noise = [step(f"n{n}", "", f"x{n}") for n in range(5000)]
    steps = [*noise, step("a", "", "a", 2), step("b", "", "b", 2), step("both", "", "a b", 3)]
    solution = solve(steps, ["a", "b"], [], max_expansions=100)
    assert (ids(solution), solution.optimal) == (["both"], True)


@pytest.mark.parametrize("budget", [0, 5000])
def test_stopping_early_gives_a_valid_plan_and_says_so(budget):
    steps, goals = set_cover(random.Random(1))
    solution = solve(steps, goals, [], max_expansions=budget)
    assert not solution.optimal
    assert_runs(solution, goals)
