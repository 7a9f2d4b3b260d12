package org.kubeflow.profiles;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.fabric8.kubernetes.client.KubernetesClient;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses SOURCE = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("org.kubeflow.profiles");

    @Test
    void decidingNeedsNoCluster() {
        noClasses()
                .that()
                .resideInAnyPackage("..profiles.api..", "..profiles.desired..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "io.fabric8.kubernetes.client..",
                        "..profiles.platform..",
                        "..profiles.apply..",
                        "jakarta..",
                        "java.nio.file..")
                .check(SOURCE);
    }

    @Test
    void theOuterPackagesGoThroughTheOthers() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "..profiles.controller..",
                        "..profiles.config..",
                        "..profiles.observability..",
                        "..profiles.cli..")
                .should()
                .dependOnClassesThat()
                .areAssignableTo(KubernetesClient.class)
                .check(SOURCE);
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("org.kubeflow.profiles.(*)..")
                .should()
                .beFreeOfCycles()
                .check(SOURCE);
    }

    @Test
    void everyClassHasAJob() {
        noClasses().should().haveNameMatching(".*(Utils?|Helpers?)").check(SOURCE);
    }
}
