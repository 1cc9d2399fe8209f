"""Times hybrid search against a plain exact pgvector query, with the embedding in both.

The vault is the SciFact abstracts, repeated up to each size and cut by the real chunker.
Its vectors are random, since an exact scan takes as long whatever they hold.
"""

from benchmarks.harness import arguments, fresh_install


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[5000, 50_000])
    options = parser.parse_args()
    with fresh_install():
        from benchmarks.search_speed.timing import report

        report(options.data, sorted(options.sizes))


if __name__ == "__main__":
    main()
