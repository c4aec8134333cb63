"""Writes a small file with one row group of ROWS rows of WIDTH zeros: write_parquet.py FILE ROWS WIDTH."""

import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

rows, width = map(int, sys.argv[2:])
zeros = pa.FixedSizeListArray.from_arrays(pa.array(np.zeros(rows * width, np.int8)), width)
pq.write_table(pa.table({"action": zeros}), sys.argv[1], row_group_size=rows)
