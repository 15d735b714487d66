"""A relation that several filters share, as after SPLIT, is held without the rows that none of them keeps.

before:  Filter(a), Filter(b) <- shared
after:   Filter(a), Filter(b) <- Filter(a OR b) <- shared
"""

from collections import defaultdict

from pyglet_latin.plan import expressions as ex
from pyglet_latin.plan.expressions import Expr
from pyglet_latin.plan.operators import Filter, Node
from pyglet_latin.plan.traversal import Plan, bottom_up, consumer_counts, rebuild
from pyglet_latin.plan.types import NUMBERS

_PLAIN = (ex.Column, ex.Constant, ex.Compare, ex.In, ex.IsNull, ex.Not, ex.And, ex.Or)


def filter_before_sharing(plan: Plan) -> Plan:
    consumers = consumer_counts(plan)
    conditions = defaultdict[Node, list[Expr]](list)
    for node in bottom_up(plan):
        if isinstance(node.operator, Filter) and all(map(_can_repeat, node.operator.condition.walk())):
            conditions[node.inputs[0]].append(node.operator.condition)

    def build(node: Node, inputs: list[Node]) -> Node:
        built = node.with_inputs(*inputs)
        return (
            built.then(Filter(ex.any_of(conditions[node]))) if 1 < len(conditions[node]) == consumers[node] else built
        )

    return rebuild(plan, build)


def _can_repeat(part: Expr) -> bool:
    """It costs little, and counts no lost values."""
    return isinstance(part, _PLAIN) or (isinstance(part, ex.Cast) and part.args[0].type in NUMBERS)
