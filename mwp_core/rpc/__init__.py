"""The generated gRPC stubs, and the plumbing that the three services and the client share."""
