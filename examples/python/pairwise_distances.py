"""Computes the distances between all pairs of points in three ways. docs/hotspots.md walks through it.

dlperf-tui run --sample python pairwise_distances.py [broadcasting | matrix_product | loops]...
"""

import math
import sys
from typing import Any

import ittapi

ittapi.pause()  # leaves the imports and the set-up out of the profile

import numba  # noqa: E402
import numpy as np  # noqa: E402

POINTS, DIMENSIONS, ROUNDS = 400, 64, 10


def broadcasting(points: Any) -> Any:
    squares = ((points[:, None, :] - points[None, :, :]) ** 2).sum(axis=2)
    return np.sqrt(squares)


def matrix_product(points: Any) -> Any:
    products = points @ points.T
    norms = products.diagonal()
    squares = norms[:, None] + norms[None, :] - 2 * products
    return np.sqrt(np.maximum(squares, 0))  # rounding can leave a square below zero


def loops(points: Any) -> Any:
    count, dimensions = points.shape
    distances = np.zeros((count, count))
    for i in range(count):
        for j in range(i):
            square = 0.0
            for k in range(dimensions):
                square += (points[i, k] - points[j, k]) ** 2
            distances[i, j] = distances[j, i] = math.sqrt(square)
    return distances


def main() -> None:
    ways = {"broadcasting": broadcasting, "matrix_product": matrix_product, "loops": numba.njit(loops)}
    chosen = sys.argv[1:] or list(ways)
    if not set(chosen) <= set(ways):
        sys.exit(f"choose among: {', '.join(ways)}")
    points = np.random.default_rng(0).random((POINTS, DIMENSIONS))
    for name in chosen:
        ways[name](points[:2])  # Numba compiles on the first call

    results = {}
    ittapi.resume()
    with ittapi.task("loop:distances"):
        for _ in range(ROUNDS):
            with ittapi.task("iteration"):
                for name in chosen:
                    with ittapi.task(name):
                        results[name] = ways[name](points)
    ittapi.pause()

    for name, distances in results.items():
        print(f"{name}: mean distance {distances.mean():.6f}")


if __name__ == "__main__":
    main()
