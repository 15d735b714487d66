"""A COGROUP that keeps only the keys which one input lacks builds no bags for the others.

before:  Filter(n == 0) <- Group(key; bag of left, n = count of right)
after:   Project(n = 0) <- Group(key; bag) <- Join(anti, left, right)
"""

from dataclasses import replace

from pyglet_latin.plan import expressions as ex
from pyglet_latin.plan.expressions import Expr
from pyglet_latin.plan.operators import Filter, Group, Join, Node, Project, new_column
from pyglet_latin.plan.reducers import COUNT
from pyglet_latin.plan.traversal import Plan, consumer_counts, rebuild
from pyglet_latin.plan.types import LONG

_ZERO = ex.constant(0, LONG)


def anti_join(plan: Plan) -> Plan:
    consumers = consumer_counts(plan)

    def build(old: Node, inputs: list[Node]) -> Node:
        match node := old.with_inputs(*inputs):
            case Node(Filter(condition), (Node(Group(nulls_match=False) as group, (_, _)) as below,)):
                is_pure = not any(each.has_effects for each in (condition, *group.expressions()))
                if is_pure and consumers[old.inputs[0]] == 1 and (side := _empty_side(condition, group)) is not None:
                    return node.with_inputs(_without(side, below, group))
        return node

    return rebuild(plan, build)


def _empty_side(condition: Expr, group: Group) -> int | None:
    """An input that the condition wants no rows of, and that is only counted."""
    required = condition.args if isinstance(condition, ex.And) else [condition]
    for name, measure in group.measures.items():
        counts_rows = measure.value == ex.TRUE and not measure.where
        only_counted = all(each.reducer is COUNT for each in group.measures.values() if each.side == measure.side)
        if counts_rows and only_counted and ex.compare(ex.column(name, LONG), "==", _ZERO) in required:
            return measure.side
    return None


def _without(side: int, node: Node, group: Group) -> Node:
    kept_keys, other_keys = group.keys_by_input[1 - side], group.keys_by_input[side]
    absent = {new_column(each.type, "key"): each for each in other_keys}
    others = node.inputs[side].then(Project({each.name: value for each, value in absent.items()}), node.origin)
    alone = Node(Join("anti", kept_keys, tuple(absent)), (node.inputs[1 - side], others), node.origin)
    measures = {name: replace(each, side=0) for name, each in group.measures.items() if each.side != side}
    grouped = alone.then(replace(group, keys_by_input=(kept_keys,), measures=measures))
    return grouped.extended({name: _ZERO for name in group.measures if name not in measures})
