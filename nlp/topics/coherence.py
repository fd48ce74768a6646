"""Whether a topic's top words occur in the same documents."""

import numpy as np

from baseliner.nlp.kernel import Array

TOP_WORDS = 10


def coherence(top: Array, ids: Array, offsets: Array) -> Array:
    """For each row of `top`, the mean NPMI of its pairs of words. A pair that is never together scores -1."""
    from scipy.sparse import csr_array

    documents, width = len(offsets) - 1, max(ids.max(initial=0), top.max()) + 1
    holds = csr_array((np.ones(len(ids), bool), ids, offsets), (documents, width)).tocsc()
    holds.sum_duplicates()
    scores, pairs = [], np.triu_indices(top.shape[1], 1)
    for words in top:
        own = holds[:, words].astype(np.float64)
        together = (own.T @ own).toarray() / documents
        joint, apart = together[pairs], np.outer(together.diagonal(), together.diagonal())[pairs]
        with np.errstate(all="ignore"):
            scores.append(
                np.select([joint == 0, joint == 1], [-1, 1], np.log(apart / joint) / np.log(joint)).mean()
            )
    return np.clip(scores, -1, 1)
