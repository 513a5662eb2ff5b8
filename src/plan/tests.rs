//! Forced methods against the search.
