// Package proctree starts processes that do not outlive the one that started
// them, even if it is killed: with a process group on Unix, and a job object on
// Windows.
package proctree
