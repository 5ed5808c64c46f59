//! RIB scenes.
