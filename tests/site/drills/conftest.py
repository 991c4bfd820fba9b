import sys

collect_ignore_glob = [] if sys.platform == "linux" else ["*"]  # they use its signals, mounts and limits
