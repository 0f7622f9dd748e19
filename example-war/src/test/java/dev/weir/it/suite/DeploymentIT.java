package dev.weir.it.suite;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.it.Wars;
import dev.weir.it.probe.PlainServlet;
import dev.weir.it.probe.wrong.NoBean;
import org.jboss.arquillian.container.test.api.Deployer;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.test.api.ArquillianResource;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A limit that would not hold stops the deployment. */
class DeploymentIT extends ServerTest {
    private static final String LIMIT = "ratelimit.policy.all.paths=/limited\nratelimit.policy.all.rate=1/h\n";

    @ArquillianResource
    Deployer deployer;

    @Deployment(name = "right", managed = false, testable = false)
    static WebArchive right() {
        return Wars.plain("right", LIMIT).addClass(PlainServlet.class);
    }

    @Deployment(name = "misspelt", managed = false, testable = false)
    static WebArchive misspelt() {
        return Wars.plain("misspelt", LIMIT.replace("paths", "pahts")).addClass(PlainServlet.class);
    }

    @Deployment(name = "wrong-rate", managed = false, testable = false)
    static WebArchive wrongRate() {
        return Wars.probe("wrong-rate", Wars.probeSettings() + "ratelimit.policy.login.rate=5/mn\n", "web.xml");
    }

    @Deployment(name = "no-bean", managed = false, testable = false)
    static WebArchive noBean() {
        return Wars.withBeans(Wars.plain("no-bean", LIMIT).addClasses(PlainServlet.class, NoBean.class));
    }

    @Test
    void theSameWarDeploysWithoutTheMistake() {
        assertThatCode(() -> deployer.deploy("right")).doesNotThrowAnyException();
        deployer.undeploy("right");
    }

    @ParameterizedTest
    @ValueSource(strings = {"misspelt", "wrong-rate", "no-bean"})
    void aMistakeIsRefused(String name) {
        assertThatThrownBy(() -> deployer.deploy(name)).isInstanceOf(Exception.class);
    }
}
