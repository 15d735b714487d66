"""Rules that make a plan faster and never change its result. Each has a file, and a place in this list."""

from collections.abc import Callable, Collection

from pyglet_latin.optimizer.anti_join import anti_join
from pyglet_latin.optimizer.change_case_late import change_case_late
from pyglet_latin.optimizer.count_tokens import count_tokens
from pyglet_latin.optimizer.drop_repeats import drop_repeats
from pyglet_latin.optimizer.explode_tokens import explode_tokens
from pyglet_latin.optimizer.filter_before_sharing import filter_before_sharing
from pyglet_latin.optimizer.filter_groups import filter_groups
from pyglet_latin.optimizer.flatten_unions import flatten_unions
from pyglet_latin.optimizer.fuse_bags import fuse_bags
from pyglet_latin.optimizer.group_before_copying import group_before_copying
from pyglet_latin.optimizer.ignore_order import ignore_order
from pyglet_latin.optimizer.join_date_steps import join_date_steps
from pyglet_latin.optimizer.name_positions import name_positions
from pyglet_latin.optimizer.narrow_bags import narrow_bags
from pyglet_latin.optimizer.number_tags import number_tags
from pyglet_latin.optimizer.prune_columns import prune_columns
from pyglet_latin.optimizer.push_filters import push_filters
from pyglet_latin.optimizer.push_limits import push_limits
from pyglet_latin.optimizer.read_line_blocks import read_line_blocks
from pyglet_latin.optimizer.read_numbers import read_numbers
from pyglet_latin.optimizer.reuse_order import reuse_order
from pyglet_latin.optimizer.two_level_distinct import two_level_distinct
from pyglet_latin.plan.traversal import Plan

RULES: tuple[Callable[[Plan], Plan], ...] = (
    flatten_unions,
    narrow_bags,
    fuse_bags,
    prune_columns,
    two_level_distinct,
    fuse_bags,
    name_positions,
    push_filters,
    anti_join,
    filter_before_sharing,
    prune_columns,
    group_before_copying,
    join_date_steps,
    explode_tokens,
    read_line_blocks,
    drop_repeats,
    reuse_order,
    push_limits,
    ignore_order,
    number_tags,
    count_tokens,
    change_case_late,
    filter_groups,
    read_numbers,
)


def optimize(plan: Plan, disabled: Collection[str] = ()) -> Plan:
    """`disabled` holds names of rules, in any letter case and with or without underscores, or `All`."""
    off = {name.lower().replace("_", "") for name in disabled}
    for rule in RULES:
        if off.isdisjoint({"all", rule.__name__.replace("_", "")}):
            plan = rule(plan)
    return plan
