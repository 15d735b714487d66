"""A pure condition is tested as early as it can be, and a loader is told of it.

before:  Filter(a > 1) <- Join(left has a, right)
after:   Join(Filter(a > 1) <- left, right)
"""

from collections import defaultdict
from dataclasses import replace

from pyglet_latin.plan import expressions as ex
from pyglet_latin.plan.expressions import Expr
from pyglet_latin.plan.operators import Attach, Explode, Filter, Group, Join, Node, Project, Scan, Sort, Union
from pyglet_latin.plan.traversal import Plan, consumer_counts, rebuild, top_down

_MOST_CARRIED = 16
"""Keeps planning linear in a long chain of filters."""
_FILTERABLE_SIDES = {"inner": (0, 1), "left": (0,), "right": (1,), "full": (), "anti": (0,)}


def push_filters(plan: Plan) -> Plan:
    consumers = consumer_counts(plan)
    arriving: dict[Node, list[Expr]] = defaultdict(list)
    staying: dict[Node, list[Expr]] = defaultdict(list)
    for node in top_down(plan):
        conditions = arriving[node]
        if _is_pure_filter(node):
            [own] = node.operator.expressions()
            conditions = [*(own.args if isinstance(own, ex.And) else [own]), *conditions]
        can_pass = len(conditions) <= _MOST_CARRIED and not any(
            each.has_effects for each in node.operator.expressions()
        )
        for condition in conditions:
            below = _below(node, condition) if can_pass else []
            if below and all(consumers[each] == 1 for each, _ in below):
                for each, translated in below:
                    arriving[each].append(translated)
            else:
                staying[node].append(condition)

    def build(node: Node, inputs: list[Node]) -> Node:
        built = inputs[0] if _is_pure_filter(node) else node.with_inputs(*inputs)
        if not staying[node]:
            return built
        condition = ex.all_of(staying[node])
        if isinstance(scan := node.operator, Scan):
            known = [each for each in staying[node] if each.columns <= scan.wanted.positions.keys()]
            built = built.with_operator(
                replace(scan, wanted=replace(scan.wanted, condition=ex.all_of(known) if known else None))
            )
        return built.then(Filter(condition), node.origin)

    return rebuild(plan, build)


def _is_pure_filter(node: Node) -> bool:
    return isinstance(node.operator, Filter) and not node.operator.condition.has_effects


def _below(node: Node, condition: Expr) -> list[tuple[Node, Expr]]:
    """The inputs to filter instead of the node, each with the condition in its own terms."""
    match node.operator:
        case Project(values=values) if all(
            isinstance(values[name], ex.Column | ex.Constant) for name in condition.columns
        ):
            return [(node.inputs[0], condition.substitute(values))]
        case Filter() | Sort(limit=None) | Union():
            return [(each, condition) for each in node.inputs]
        case Group(keys=keys, keys_by_input=by_input) if condition.columns <= {key.name for key in keys}:
            names = [key.name for key in keys]
            renamed = (condition.substitute(dict(zip(names, values, strict=True))) for values in by_input)
            return list(zip(node.inputs, renamed, strict=True))
        case Explode() | Attach() | Join():
            sides = _FILTERABLE_SIDES[node.operator.kind] if isinstance(node.operator, Join) else (0,)
            return [
                (node.inputs[side], condition)
                for side in sides
                if condition.columns <= node.inputs[side].columns.keys()
            ]
    return []
