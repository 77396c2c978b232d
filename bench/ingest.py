"""Ingest speed beside the peer, and the cost of a run with nothing to do.

python -m bench.ingest DOCS
"""

import argparse
import tempfile
from pathlib import Path

from bench import processes
from ragctx.models.defaults import ENGLISH_EMBEDDER
from ragctx.models.loading import load_embedder


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("docs", type=Path, help="a folder of English documents")
    docs = parser.parse_args().docs
    load_embedder(ENGLISH_EMBEDDER)  # Downloads and exports it, if that is still to do.

    with tempfile.TemporaryDirectory() as folder:
        first = processes.ingest(docs, Path(folder, "ragctx"))
        print(f"ragctx           {first}  {first.report['chunks']:,} chunks", flush=True)
        again = processes.ingest(docs, Path(folder, "ragctx"))
        print(f"nothing changed  {again}  {again.report['embedded']} embedded", flush=True)
        peer = processes.measure("bench.peer", "ingest", docs, Path(folder, "peer"))
        print(f"LlamaIndex       {peer}  {peer.report['chunks']:,} chunks")
    print(f"\nragctx is {peer.seconds / first.seconds:.2f} times as fast as LlamaIndex.")
    print(f"A run with nothing changed takes {again.seconds / first.seconds:.3f} of the first.")


if __name__ == "__main__":
    main()
