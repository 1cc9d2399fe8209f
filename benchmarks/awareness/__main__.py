"""How often a question is offered the right document, and how often a general one is offered any.

Questions alternate between a tuning half, which only `--fit` reads, and the half reported here.
Then the decision is timed against a search.
"""

from benchmarks import harness

SIZES = (5000, 50_000)


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("--fit", action="store_true", help="print weights from the tuning half")
    parser.add_argument("--speed", type=int, nargs="+", help="only time vaults of these sizes")
    options = parser.parse_args()
    with harness.fresh_install():
        from benchmarks.awareness import accuracy, fit, speed, vaults

        if options.fit:
            fit.report(vaults.load_trials(options.data))
            return
        if not options.speed:
            accuracy.report(vaults.load_trials(options.data))
        speed.report(options.data, options.speed or SIZES)


if __name__ == "__main__":
    main()
