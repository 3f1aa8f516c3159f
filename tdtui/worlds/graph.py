"""Reachability."""

import numpy as np

from tdtui.base.arrays import Bools, Ints


def distances(origins: Bools, tails: Ints, heads: Ints) -> Ints:
    """The fewest edges (tail → head) from any origin to each node; −1 where there is no way."""
    order = np.argsort(tails, kind="stable")
    bounds = np.searchsorted(tails[order], np.arange(len(origins) + 1)).tolist()
    neighbours = heads[order].tolist()
    distance = np.where(origins, 0, -1).tolist()
    # Plain lists: a maze is thousands of edges deep, which is slow one array pass at a time.
    queue = np.flatnonzero(origins).tolist()
    for node in queue:
        for neighbour in neighbours[bounds[node] : bounds[node + 1]]:
            if distance[neighbour] < 0:
                distance[neighbour] = distance[node] + 1
                queue.append(neighbour)
    return np.array(distance)
