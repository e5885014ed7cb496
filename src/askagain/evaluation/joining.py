"""Join tables on `item_id`, one to one, or refuse."""

import pandas as pd

from askagain.errors import UserError


def item_index(table: pd.DataFrame, name: str) -> pd.Index:
    """The table's ids, checked to be present and distinct."""
    if "item_id" not in table or table["item_id"].isna().any():
        raise UserError(f"{name}: a row has no item_id. Delete the table and run again.")
    ids = pd.Index(table["item_id"], name="item_id", dtype="str")
    if ids.has_duplicates:
        raise UserError(
            f"{name}: item_id {ids[ids.duplicated()][0]} occurs more than once. "
            "Delete the table and run again."
        )
    return ids


def aligned(table: pd.DataFrame, ids: pd.Index, name: str) -> pd.DataFrame:
    """`table` indexed by `ids`, in their order. It must hold exactly those items."""
    own = item_index(table, name)
    if own.equals(ids):  # as nearly always, and the rest is slow
        return table.drop(columns="item_id").set_axis(ids)
    missing, extra = ids.difference(own), own.difference(ids)
    if len(missing) or len(extra):
        raise UserError(
            f"{name}: its item_ids are not those of the items ({len(missing)} missing, "
            f"{len(extra)} extra, such as {[*missing, *extra][0]}). Delete the table and run again."
        )
    return table.drop(columns="item_id").set_axis(own).reindex(ids)
