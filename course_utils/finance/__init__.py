"""The finance scenario's data: a database of transactions and a directory of regulations, all of it fictional."""
