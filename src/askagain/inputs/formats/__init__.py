"""Other tools' logs, in which the replies to one request are spread over several rows."""
