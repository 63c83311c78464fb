// Package courierdv1 is the gateway. All of it is generated but this file.
package courierdv1

import "github.com/courierd/courierd/server/internal/rest/download"

// Replacing a route's forwarder is how grpc-gateway lets it write its own answer.
func init() {
	forward_ReportService_GetReport_0 = download.Forward
	forward_FileService_DownloadFile_0, forward_FileService_DownloadFile_1 = download.ForwardFile, download.ForwardFile
}
