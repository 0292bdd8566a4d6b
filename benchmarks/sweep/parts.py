"""The sweep's tables, by the name that `--only` takes."""

from benchmarks.sweep.building import building, counting, methods
from benchmarks.sweep.labelling import roles
from benchmarks.sweep.querying import converting, querying
from benchmarks.sweep.starting import starting
from benchmarks.sweep.taggers import tags

PARTS = {
    "counting": counting,
    "methods": methods,
    "building": building,
    "querying": querying,
    "converting": converting,
    "srl": roles,
    "tagging": tags,
    "starting": starting,
}
