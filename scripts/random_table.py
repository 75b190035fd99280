#!/usr/bin/env python3
"""Prints a CSV table of a seeded random guarded affine function, for timing `sygus-alchemist fit`."""

import argparse
import random
from collections.abc import Callable
from operator import mul

Point = list[int]
Function = Callable[[Point], int]

BOX = 1000


def random_points(rng: random.Random, inputs: int, count: int) -> list[Point]:
    return [[rng.randint(-BOX, BOX) for _ in range(inputs)] for _ in range(count)]


def random_function(rng: random.Random, pieces: int, points: list[Point], scale: int) -> Function:
    """A balanced tree that shares `points` out among its leaves, whose values are in units of 1/scale."""
    inputs = len(points[0])
    if pieces == 1:
        factors = [rng.randint(-9 * scale, 9 * scale) for _ in range(inputs)]
        constant = rng.randint(-50, 50) * scale
        return lambda point: sum(map(mul, factors, point), constant)
    weights = [0] * inputs
    for column in rng.sample(range(inputs), rng.randint(1, min(3, inputs))):
        weights[column] = rng.choice([-3, -2, -1, 1, 2, 3])

    def attribute(point: Point) -> int:
        return sum(map(mul, weights, point))

    threshold = sorted(map(attribute, points))[int(len(points) * rng.uniform(0.3, 0.7))]
    below = [point for point in points if attribute(point) <= threshold]
    above = [point for point in points if attribute(point) > threshold]
    then = random_function(rng, pieces // 2, below, scale)
    otherwise = random_function(rng, pieces - pieces // 2, above, scale)
    return lambda point: then(point) if attribute(point) <= threshold else otherwise(point)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--inputs", type=int, default=8)
    parser.add_argument("--pieces", type=int, default=8)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--cents", action="store_true", help="three-decimal rates, and outputs rounded to two"
    )
    parser.add_argument("--strays", type=float, default=0, help="the share of rows with a random output")
    options = parser.parse_args()

    rng = random.Random(options.seed)
    scale = 1000 if options.cents else 1
    function = random_function(rng, options.pieces, random_points(rng, options.inputs, 10_000), scale)
    print(*(f"x{column + 1}" for column in range(options.inputs)), "y", sep=",")
    for _ in range(options.rows):
        [point] = random_points(rng, options.inputs, 1)
        value = rng.randint(-BOX * scale, BOX * scale) if rng.random() < options.strays else function(point)
        print(*point, f"{(value + 5) // 10 / 100:.2f}" if options.cents else value, sep=",")


if __name__ == "__main__":
    main()
