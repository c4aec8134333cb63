"""The back ends that come with the bridge. Each is imported only when it is used."""
