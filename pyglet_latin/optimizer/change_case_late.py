"""Where a block gives each token once, the tokens change their case, rather than the whole text.

before:  Tokens(text, distinct) <- Project(text = LOWER(block))
after:   Project(LOWER(token)) <- Tokens(text, distinct) <- Project(text = block)
"""

import re
from dataclasses import replace

from pyglet_latin.plan import expressions as ex
from pyglet_latin.plan.operators import Node, Project, Tokens, new_column
from pyglet_latin.plan.traversal import Plan, transform

_CASELESS = re.compile(r"[^A-Za-z'.:^`\x80-\U0010ffff]*")
"""The lower case of a sigma depends on the letters around it, also across these five marks."""


def change_case_late(plan: Plan) -> Plan:
    return transform(plan, _change)


def _change(node: Node) -> Node:
    match node:
        case Node(Tokens(distinct=True) as tokens, (Node(Project(values)) as below,)):
            call = values[tokens.text.name]
            if isinstance(call, ex.Call) and call.name in ("LOWER", "UPPER") and _CASELESS.fullmatch(tokens.delimiters):
                text, token = new_column(call.type, "text"), new_column(call.type, "token")
                others = {name: value for name, value in values.items() if name != tokens.text.name}
                below = below.with_operator(Project(others | {text.name: call.args[0]}))
                found = below.then(replace(tokens, text=text, token=token), node.origin)
                kept = {name: ex.column(name, of) for name, of in node.columns.items()}
                return found.then(Project(kept | {tokens.token.name: call.with_args(token)}))
    return node
