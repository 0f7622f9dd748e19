package dev.weir.example;

import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.core.Application;

/** Serves the resources of this package under {@code /api}. */
@ApplicationPath("api")
public class Api extends Application {}
