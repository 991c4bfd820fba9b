"""The benchmarks of `frweb bench`. Each figure stands beside a peer that ran in the same process."""
