"""Reduction of small-angle scattering scans."""
