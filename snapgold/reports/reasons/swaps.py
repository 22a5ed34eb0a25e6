"""The words for a fact that changed in an otherwise matching passage."""

from snapgold.reports.reasons.registry import Worded, worded
from snapgold.run import Cause
from snapgold.scoring.paths import spell
from snapgold.scoring.reasons import FactSwapped
from snapgold.text import shorten


@worded.register
def _fact_swapped(reason: FactSwapped) -> Worded:
    old, new = shorten(reason.old), shorten(reason.new)
    text = f'"{old}" became "{new}"' if old and new else f'now says "{new}"' if new else f'no longer says "{old}"'
    cited = tuple(filter(None, (old, new)))
    if reason.where is None:
        return Worded(text, Cause("fact", cited=cited))
    any_item = spell(reason.where, any_index=True)
    return Worded(f"{spell(reason.where)}: {text}", Cause("fact", any_item, topic=f"{any_item} changed", cited=cited))
