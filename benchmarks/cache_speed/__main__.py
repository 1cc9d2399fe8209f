"""Times lookups in process: beside GPTCache, and among 1,000,000 entries against 10,000."""

from benchmarks import harness


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("--users", type=int, default=2000, help="each with 500 entries; over 20")
    arguments = parser.parse_args()
    with harness.fresh_install():
        from benchmarks.cache_speed import measures

        questions = measures.fill_one_cache(arguments.data)
        measures.report_beside_peer(questions)
        measures.report_among_users(questions, arguments.users)


if __name__ == "__main__":
    main()
