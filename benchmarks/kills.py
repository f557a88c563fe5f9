"""Is anything lost when the server or a worker is killed? python -m benchmarks.kills [KILLS]"""

import sys

from tests.support.kills import survive

if __name__ == "__main__":
    print(survive(int(sys.argv[1]) if sys.argv[1:] else 50))
