package dev.weir.it.probe.forms;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Reads a body without blocking, and answers with its length and whether Weir had wrapped the request. */
@WebServlet(urlPatterns = "/upload/*", asyncSupported = true)
public class Uploads extends HttpServlet {
    @Override
    protected void doPost(HttpServletRequest request, HttpServletResponse response) throws IOException {
        AsyncContext context = request.startAsync();
        ServletInputStream body = request.getInputStream();
        String wrapped = body.getClass().getName().startsWith("dev.weir") ? " wrapped" : " untouched";
        body.setReadListener(new ReadListener() {
            private long length;

            @Override
            public void onDataAvailable() throws IOException {
                byte[] buffer = new byte[8192];
                for (int count; body.isReady() && (count = body.read(buffer)) >= 0; ) {
                    length += count;
                }
            }

            @Override
            public void onAllDataRead() throws IOException {
                response.getWriter().print(length + wrapped);
                context.complete();
            }

            @Override
            public void onError(Throwable failure) {
                context.complete();
            }
        });
    }
}
