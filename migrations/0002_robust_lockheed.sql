CREATE TABLE "deleted_mcp_sessions" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"deleted_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
ALTER TABLE "invitations" ADD COLUMN "made_by" text COLLATE "C";