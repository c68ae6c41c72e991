"""The measurements behind `realmwp bench`."""
