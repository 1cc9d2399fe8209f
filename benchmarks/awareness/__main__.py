"""How often a question is offered the right document, and how often a general one is offered any.

Questions alternate between a tuning half, which only `--fit` reads, and the half reported here.
"""

from benchmarks import harness


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("--fit", action="store_true", help="print weights from the tuning half")
    parser.add_argument("--speed", type=int, nargs="+", help="time vaults of so many documents")
    options = parser.parse_args()
    with harness.fresh_install():
        from benchmarks.awareness import accuracy, fit, speed, vaults

        if options.speed:
            speed.report(options.data, options.speed)
        else:
            report = fit.report if options.fit else accuracy.report
            report(vaults.load_trials(options.data))


if __name__ == "__main__":
    main()
