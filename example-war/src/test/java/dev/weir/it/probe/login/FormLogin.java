package dev.weir.it.probe.login;

import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** The pages around a container's own login. */
@WebServlet({"/login", "/logout"})
public class FormLogin extends HttpServlet {
    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response)
            throws IOException, ServletException {
        if (request.getServletPath().equals("/logout")) {
            request.logout();
            request.getSession().invalidate();
        }
        response.setContentType("text/html");
        response.getWriter()
                .write(
                        "<form method=post action=/j_security_check><input name=j_username><input name=j_password><button>Go</button></form>");
    }
}
