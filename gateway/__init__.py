"""The one address callers need: cache, access control, HTTP and the page."""
