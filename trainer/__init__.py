"""Offline work: data sets, preparing, fitting, evaluating and exporting."""
