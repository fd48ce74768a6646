"""Arc-standard moves with a swap (Nivre 2009), which can build any tree, and the oracle for them.

Stack and buffer are linked lists of items, so a move takes constant time and parses share their past.
An item is a word with a summary of its dependents. Item 0 ends every list.
"""

import numpy as np

from baseliner.nlp.kernel import Array, Whole, kernel, step

SHIFT, LEFT, RIGHT, SWAP, DONE = range(5)
AT, NEXT, LEFT1, LEFT2, RIGHT1, RIGHT2, LEFTS, RIGHTS, LEFT_TAGS, RIGHT_TAGS = range(10)
"""An item's word, the next item, its outermost dependents, how many it has, and a bit for each of their tags.
"""
FIELDS = 10


@step
def begin(items: Array, words: int) -> None:
    """Item 1 is then the whole buffer."""
    for word in range(words + 1):
        for field in range(FIELDS):
            items[word, field] = 0
        items[word, AT], items[word, NEXT] = word, word + 1 if 0 < word < words else 0


@step
def allows(items: Array, stack: int, buffer: int, move: int, swaps_left: int) -> bool:
    below = items[stack, NEXT]
    if move == SHIFT or move == DONE:
        return buffer != 0 if move == SHIFT else buffer == 0 and below == 0
    return below != 0 and (move != SWAP or (swaps_left > 0 and items[below, AT] < items[stack, AT]))


@step
def _link(items: Array, new: int, old: Whole, following: Whole) -> int:
    for field in range(FIELDS):
        items[new, field] = items[old, field]
    items[new, NEXT] = following
    return new


@step
def make(
    items: Array, free: int, stack: Whole, buffer: Whole, move: int, codes: Array
) -> tuple[Whole, Whole]:
    """The stack and buffer after `move`. It may use the items `free` and `free + 1`."""
    below = np.int64(items[stack, NEXT])
    if move == DONE:
        return stack, buffer
    if move == SHIFT:
        return _link(items, free, buffer, stack), items[buffer, NEXT]
    if move == SWAP:
        return _link(items, free, stack, items[below, NEXT]), _link(items, free + 1, below, buffer)
    _link(items, free, stack if move == LEFT else below, items[below, NEXT])
    word = items[below if move == LEFT else stack, AT]
    side = np.int64(word > items[free, AT])
    items[free, LEFT2 + 2 * side], items[free, LEFT1 + 2 * side] = items[free, LEFT1 + 2 * side], word
    items[free, LEFTS + side] += 1
    items[free, LEFT_TAGS + side] |= 1 << (np.int64(codes[word]) % 31)
    return free, buffer


@step
def attach(heads: Array, items: Array, stack: int, move: int) -> None:
    """Write down the arc that `move` adds."""
    top, below = items[stack, AT], items[items[stack, NEXT], AT]
    if move == LEFT:
        heads[below - 1] = top
    elif move == RIGHT:
        heads[top - 1] = below


@kernel
def _projective_order(heads: Array) -> Array:
    """Each word's place in an order in which no arcs cross."""
    size = np.ones(len(heads) + 1, np.int64)
    for word in range(1, len(heads) + 1):
        while word:
            word = heads[word - 1]
            size[word] += 1
    place, start, queue = np.zeros_like(size), np.zeros_like(size), [0]
    while queue:
        head = queue.pop()
        at = start[head]
        for word in range(len(size)):
            if word == head:
                place[word], at = at, at + 1
            elif word and heads[word - 1] == head:
                start[word], at = at, at + size[word]
                queue.append(word)
    return place


@kernel
def oracle(heads: Array) -> Array:
    """The moves that build a tree. A swap waits until the next word belongs elsewhere (Nivre et al. 2009)."""
    n, place = len(heads), _projective_order(heads)
    part, moves = np.arange(n + 1), [SHIFT][:0]
    for swapping in (False, True):  # the first pass finds the parts that need no swap
        missing, stack, buffer = np.zeros(n + 1, np.int64), [0], list(range(n, 0, -1))
        for head in heads:
            missing[head] += 1
        moves.clear()
        while buffer or len(stack) > 2:
            top, below, move = stack[-1], stack[-2] if len(stack) > 2 else 0, SHIFT
            if below and heads[below - 1] == top and not missing[below]:
                move = LEFT
            elif below and heads[top - 1] == below and not missing[top]:
                move = RIGHT
            elif (
                swapping
                and below
                and place[top] < place[below]
                and (not buffer or part[top] != part[buffer[-1]])
            ):
                move = SWAP
            elif not buffer:
                break
            moves.append(move)
            if move == SHIFT:
                stack.append(buffer.pop())
            elif move == SWAP:
                buffer.append(stack.pop(-2))
            else:
                word = stack.pop(-2 if move == LEFT else -1)
                missing[stack[-1]] -= 1
                part[word] = part[word] if swapping else stack[-1]
        for word in range(1, n + 1):
            while part[part[word]] != part[word]:
                part[word] = part[part[word]]
    return np.array(moves, np.int8)
