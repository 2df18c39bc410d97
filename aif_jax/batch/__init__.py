"""Many steps of many agents: loops, tiles, threads, devices and random streams."""
