"""The terms behind the filters. With these in the index too, one lookup answers any search.

Each begins with a colon, which no word does.
"""

import hashlib
import math
from datetime import date

from reviewapp.schema.values import fold
from reviewapp.services.browsing.words import Condition, month_term

# Every item is in the sample "one in 1", a quarter are in "one in 4", and so on.
SAMPLE_RATES = (1, 4, 16, 64, 256)
IDS_IN_A_DAY = 10**10
FIRST_KEY, LAST_KEY = IDS_IN_A_DAY, (date.max.toordinal() + 1) * IDS_IN_A_DAY
IDS_IN_A_BLOCK = 2**13
# A longer range narrows so little that looking up its terms would cost more than it saves.
MOST_RANGE_TERMS = 12
STEPS_IN_A_DOUBLING = 64
STEP_WIDTHS = (1, 8, 64, 512)
LARGEST_AMOUNT = 1e19


def key_of(day: date, item_id: int) -> int:
    return day.toordinal() * IDS_IN_A_DAY + item_id


def day_in(key: int) -> date:
    return date.fromordinal(key // IDS_IN_A_DAY)


def item_in(key: int) -> int:
    return key % IDS_IN_A_DAY


def sample(project_id: int, rate: int, *, browsed: bool) -> str:
    """Among the items that Browse shows, or among all of the project's."""
    return f":{'b' if browsed else 'p'}{project_id}/{rate}"


def samples(project_id: int, item_id: int, *, browsed: bool) -> list[str]:
    lot = int(_digest(str(item_id)), 16)
    return [sample(project_id, rate, browsed=browsed) for rate in SAMPLE_RATES if lot % rate == 0]


def label(field_id: int) -> str:
    return f":l{field_id}"


def status(name: str) -> str:
    return f":{name}"


def vendor(name: str) -> str:
    return f":v{_digest(fold(name))}"


def source(path: str) -> str:
    return f":s{_digest(path)}"


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()


def id_block(item_id: int) -> str:
    return f":i{item_id // IDS_IN_A_BLOCK}"


def around_ids(first: int, last: int) -> Condition:
    """Met by all items in the range, and some beside it. Empty if the range is long."""
    starts = range(first - first % IDS_IN_A_BLOCK, last + 1, IDS_IN_A_BLOCK)
    return [(id_block(start),) for start in starts] if len(starts) <= MOST_RANGE_TERMS else []


def around_days(first: date, last: date) -> Condition:
    """Met by all items in the range, and some beside it. Empty if the range is long."""
    months = range(first.year * 12 + first.month - 1, last.year * 12 + last.month)
    if len(months) > MOST_RANGE_TERMS:
        return []
    return [(month_term(month // 12, month % 12 + 1),) for month in months]


def _step_of(amount: float) -> int:
    """Amounts within about 1% of each other share a step."""
    size = math.log2(1 + min(abs(amount), LARGEST_AMOUNT))
    return math.floor(math.copysign(size, amount) * STEPS_IN_A_DOUBLING)


def amount(value: float) -> list[str]:
    return [f":a{width}/{_step_of(value) // width}" for width in STEP_WIDTHS]


def around_amounts(least: float, most: float) -> Condition:
    """The fewest terms that cover the range's steps."""
    step, last = _step_of(least), _step_of(most)
    condition: Condition = []
    while step <= last:
        width = max(each for each in STEP_WIDTHS if step % each == 0 and step + each - 1 <= last)
        condition.append((f":a{width}/{step // width}",))
        step += width
    return condition
