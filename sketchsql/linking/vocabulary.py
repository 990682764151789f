"""English words that carry a question's grammar and not its subject."""

STOP_WORDS = frozenset(
    """
    a about above across after again against all along also am among an and another any anyone anything are
    as at be because been before being below between both but by can could did do does doing down during
    each either else ever every everyone everything for from had has have having he her here hers him his
    how i if in into is it its itself just many me more most much my neither never no none nor not of off on
    once one ones only onto or other others our ours out over own per please same she should since so some
    such than that the their theirs them themselves then there these they this those through to too under
    until up upon us very via was we were what whatever when where whether which while who whom whose why
    will with within without would yet you your 's 're 've 'd 'll 'm n't
    """.split()  # noqa: SIM905
)

REQUEST_WORDS = frozenset(
    """
    alphabetical alphabetically amount ascending average best biggest bottom calculate called common compare
    compute contain containing contains corresponding count descending different display distinct earliest
    equal exactly fewer fewest find first get give got greater greatest higher highest larger largest last
    later latest least less letter list listed longer longest lower lowest made make maximum mean median
    minimum name named names newest next number numbers older oldest order ordered past percent percentage
    provide rank recent respectively return see share shorter shortest show smaller smallest sort sorted
    substring sum tell times top total twice unique want word worst younger youngest day days week weeks
    month months quarter year years
    """.split()  # noqa: SIM905
)
"""These may name a column or a cell as they stand, but are never a typo or a fragment of one."""
