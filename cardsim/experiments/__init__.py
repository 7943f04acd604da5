"""From a plan to a result: `plan`, `schedule`, `work`, `runner`, `tally`, `store`, `result`."""
