//! From a displaced surface to maps.
