package dev.weir.it.probe;

import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.core.Application;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.ExceptionMapper;
import java.util.Set;

/** Lists its classes, which turns scanning off, and has a mapper that would make a 500 of anything. */
@ApplicationPath("rest")
public class Rest extends Application {
    public static class CatchAll implements ExceptionMapper<Throwable> {
        @Override
        public Response toResponse(Throwable thrown) {
            return Response.serverError().entity("caught " + thrown).build();
        }
    }

    @Override
    public Set<Class<?>> getClasses() {
        return Set.of(Resource.class, CatchAll.class);
    }
}
