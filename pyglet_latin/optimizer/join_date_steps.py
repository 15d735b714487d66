"""A datetime that is only taken apart is made where it is used. The engine then does both once for each text.

before:  Project(GetYear(day)) <- Project(day = ToDate(text))
after:   Project(GetYear(ToDate(text)))
"""

from pyglet_latin.plan import expressions as ex
from pyglet_latin.plan.operators import Node, Project
from pyglet_latin.plan.traversal import Plan, consumer_counts, rebuild
from pyglet_latin.plan.types import DATETIME

_LARGEST_VALUE = 100


def join_date_steps(plan: Plan) -> Plan:
    consumers = consumer_counts(plan)

    def build(old: Node, inputs: list[Node]) -> Node:
        match node := old.with_inputs(*inputs):
            case Node(Project(upper), (Node(Project(lower), (source,)),)) if consumers[old.inputs[0]] == 1:
                made = {name for name, value in lower.items() if not isinstance(value, ex.Column)}
                users = [value for value in upper.values() if value.columns & made]
                if (
                    any(lower[name].type is DATETIME for name in made)
                    and all(lower[name].is_repeatable and lower[name].size < _LARGEST_VALUE for name in made)
                    and all(map(_sees_every_row, users))
                ):
                    return source.then(node.operator.rewritten(lambda value: value.substitute(lower)), node.origin)
        return node

    return rebuild(plan, build)


def _sees_every_row(value: ex.Expr) -> bool:
    return value.size < _LARGEST_VALUE and not any(
        part.binds_element or isinstance(part, ex.Case | ex.And | ex.Or) for part in value.walk()
    )
