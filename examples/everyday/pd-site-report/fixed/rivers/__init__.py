"""Nutrient loads of the monitored rivers."""
