"""Plumbing that knows nothing of phrases."""

from ._arrays import (
    COMPILED_ROWS,
    batches,
    by_batches,
    check_fits_in_memory,
    dense_floats,
    freeze,
    group_rows,
    hashed_integers,
    in_batches,
    inverse_row_lengths,
    is_among,
    number_distinct,
    paused_collector,
    projected,
    rescaled_rows,
    row_sums,
    scale_sparse_rows,
    sparse_rows,
    unit_rows,
    upcast_integers,
    worth_compiling,
)
from ._cache import (
    cache_usage,
    cached,
    cached_fit,
    clear_cache,
    fingerprint,
    uncached,
    use_store,
)
from ._checks import (
    check_judgements,
    check_number,
    check_option,
    check_weights,
    import_extra,
)
from ._estimators import (
    DefaultSteps,
    Immutable,
    nested_estimators,
    output_arrays,
    overrides,
    publish,
)
from ._output import (
    INVISIBLE,
    StrPath,
    atomic_folder,
    atomic_write,
    escape_controls,
    naming_full_folder,
    progress,
    writable_target,
)
from ._packing import packed, prefixed, quantized, unpacked, unprefixed
from ._parallel import (
    Run,
    check_polars_can_run,
    joblib_dask_client,
    kernel,
    thread_count,
    thread_pool,
)
from ._statistics import dense_ranks, spearman, spearman_of_ranks

publish(globals())
