"""Jobs for whoever operates labelgap: accounts, health checks and backups."""
