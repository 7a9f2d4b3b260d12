package org.kubeflow.profiles.cloud;

import com.oracle.svm.core.annotate.Substitute;
import com.oracle.svm.core.annotate.TargetClass;
import software.amazon.awssdk.http.auth.aws.crt.internal.signer.DefaultAwsCrtV4aHttpSigner;

/** Cuts off the SigV4a signer, which needs the same library as {@link ChecksumsWithoutCrt}. IAM and STS take SigV4. */
@TargetClass(className = "software.amazon.awssdk.http.auth.aws.internal.signer.util.OptionalDependencyLoaderUtil")
@SuppressWarnings("DoNotCallSuggester") // only the SDK could call it
final class SignerWithoutCrt {
    private SignerWithoutCrt() {}

    @Substitute
    static DefaultAwsCrtV4aHttpSigner getDefaultAwsCrtV4aHttpSigner() {
        throw new UnsupportedOperationException("SigV4a needs the AWS CRT");
    }
}
