"""Where tokens are only counted, a block of lines gives each of them once, with how often it occurs.

before:  Group(word; count) <- Tokens(block)
after:   Group(word; sum of times) <- Tokens(block, with times)
"""

from collections import Counter
from dataclasses import replace

from pyglet_latin.plan import expressions as ex
from pyglet_latin.plan.expressions import Column
from pyglet_latin.plan.operators import Filter, Group, Node, Project, Tokens, new_column
from pyglet_latin.plan.reducers import COUNT
from pyglet_latin.plan.traversal import Plan, bottom_up, consumer_counts, rebuild
from pyglet_latin.plan.types import LONG, TEXTS


def count_tokens(plan: Plan) -> Plan:
    consumers = consumer_counts(plan)
    times: dict[Node, Column] = {}
    for node in bottom_up(plan):
        times |= dict.fromkeys(_down_to_tokens(node, consumers), new_column(LONG, "times"))

    def build(node: Node, inputs: list[Node]) -> Node:
        operator = node.operator
        match operator, times.get(node):
            case Tokens(), Column() as weight:
                operator = replace(operator, distinct=True, times=weight)
            case Project(values), Column() as weight:
                operator = Project({**values, weight.name: weight})
            case Group(measures=measures), Column() as weight:
                operator = replace(operator, measures={name: each.weighted(weight) for name, each in measures.items()})
        return Node(operator, tuple(inputs), node.origin)

    return rebuild(plan, build)


def _down_to_tokens(node: Node, consumers: Counter[Node]) -> list[Node]:
    """A Group that only counts, and the nodes that lead to it from the tokens of blocks."""
    group = node.operator
    if (
        not isinstance(group, Group)
        or len(node.inputs) > 1
        or any(each.reducer is not COUNT for each in group.measures.values())
    ):
        return []
    chain = [node]
    while _is_pure(node.operator.expressions()) and consumers[node := node.inputs[0]] == 1:
        chain.append(node)
        if not isinstance(node.operator, Project | Filter):
            is_countable = isinstance(node.operator, Tokens) and node.operator.of_blocks and not node.operator.distinct
            return chain if is_countable else []
    return []


def _is_pure(values: list[ex.Expr]) -> bool:
    """A value that does not cast is counted, too, once for each row."""
    return not any(value.has_effects or any(map(_may_be_lost, value.walk())) for value in values)


def _may_be_lost(part: ex.Expr) -> bool:
    return isinstance(part, ex.Cast) and part.type not in TEXTS
