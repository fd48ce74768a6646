"""Head rules for the Penn Treebank's labels, after Collins (1999), and with them trees as dependencies."""

from typing import Any

from baseliner.nlp.constituency.trees import Node, fold

_NOUNS = "NN|NNP|NNPS|NNS|NX|NML|POS|JJR"
# The labels to look for, in turn, from the left (<) or the right (>). Failing all, the first child from that
# side.
_RULES = {
    "ADJP": "< NNS QP NN $ ADVP JJ VBN VBG ADJP JJR NP JJS DT FW RBR RBS SBAR RB",
    "ADVP": "> RB RBR RBS FW ADVP TO CD JJR JJ IN NP JJS NN",
    "CONJP": "> CC RB IN",
    "FRAG": ">",
    "LST": "> LS :",
    "NAC": "< NN NNS NNP NNPS NP NAC EX $ CD QP PRP VBG JJ JJS JJR ADJP FW",
    **dict.fromkeys(("NP", "NX", "NML"), f"> {_NOUNS} < NP > $|ADJP|PRN CD JJ|JJS|RB|QP"),
    "PP": "> IN TO VBG VBN RP FW",
    "PRT": "> RP",
    "QP": "< $ IN NNS NN JJ RB DT CD NCD QP JJR JJS",
    "RRC": "> VP NP ADVP ADJP PP",
    "S": "< TO IN VP S SBAR ADJP UCP NP",
    "SBAR": "< WHNP WHPP WHADVP WHADJP IN DT S SQ SINV SBAR FRAG",
    "SBARQ": "< SQ S SINV SBARQ FRAG",
    "SINV": "< VBZ VBD VBP VB MD VP S SINV ADJP NP",
    "SQ": "< VBZ VBD VBP VB MD VP SQ",
    "UCP": ">",
    "VP": "< TO VBD VBN MD VBZ VB VBG VBP V VP ADJP NN NNS NP",
    "WHADJP": "< CC WRB JJ ADJP",
    "WHADVP": "> CC WRB",
    "WHNP": "< WDT WP WP$ WHADJP WHPP WHNP",
    "WHPP": "> IN TO FW",
}


def head_child(label: str, children: list[str]) -> int:
    order = forward = list(range(len(children)))
    for wanted in _RULES.get(label, "<").split():
        if wanted in ("<", ">"):
            order = forward if wanted == "<" else forward[::-1]
        elif (found := next((i for i in order if children[i] in wanted.split("|")), None)) is not None:
            return found
    return next((i for i in order if children[i][0].isalpha()), order[0])


def dependencies(tree: str) -> tuple[list[int], list[str]]:
    """(heads, relations). A relation is the label of the largest phrase that its word heads."""
    arcs: dict[int, tuple[int, str]] = {}

    def combine(node: Node, children: list[Any]) -> tuple[str, int, int]:
        """(label, head word, last word), where a head of 0 stands for an empty phrase."""
        parts: list[tuple[str, int, int]] = []
        last = node.start
        for child in children:
            part = (node.label, last + 1, last + 1) if isinstance(child, str) else child
            parts, last = parts + [part] * bool(part[1]), part[2]
        head = parts[head_child(node.label, [part[0] for part in parts])][1] if parts else 0
        arcs.update({word: (head, label) for label, word, _ in parts})
        return node.label, head, node.stop

    if tree:
        arcs[fold(tree, combine)[1]] = 0, "root"
    return [arcs[word][0] for word in sorted(arcs) if word], [arcs[word][1] for word in sorted(arcs) if word]
