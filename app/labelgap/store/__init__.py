"""The database. `store.Store` is the way in, and each other module holds a table and its queries.

A change to a table needs a migration in `migrations/versions`, and a new `REVISION` in `database/connection`.
"""
